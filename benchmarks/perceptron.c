/* The Perceptron's rounds with nothing around them. Returns the number of mistakes. */
long perceptron(const double *X, const long *y, double *w, long rounds, long d) {
    long mistakes = 0;
    for (long t = 0; t < rounds; t++, X += d) {
        double score = 0;
        for (long j = 0; j < d; j++) score += w[j] * X[j];
        mistakes += (score >= 0 ? 1 : -1) != y[t];
        if (y[t] * score <= 0)
            for (long j = 0; j < d; j++) w[j] += y[t] * X[j];
    }
    return mistakes;
}
