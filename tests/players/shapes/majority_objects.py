"""Takes the experts as objects, and asks each for its prediction."""


class WeightedMajority:
    def __init__(self, experts, beta=0.5):
        self.experts, self.beta, self.weights = experts, beta, [1.0] * len(experts)

    def predict(self, x):
        camps = [0.0, 0.0]
        for expert, weight in zip(self.experts, self.weights, strict=True):
            camps[int(expert.predict(x))] += weight
        return int(camps[1] > camps[0])

    def update(self, x, y):
        for i in [i for i, expert in enumerate(self.experts) if expert.predict(x) != y]:
            self.weights[i] *= self.beta
