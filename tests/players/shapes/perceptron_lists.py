"""Plain lists, labels 0 and 1, and a `partial_fit` on one example that returns a record."""


class OnlinePerceptron:
    def __init__(self, n_features: int, learning_rate: float = 0.01):
        self.weights, self.bias, self.rate = [0.0] * n_features, 0.0, learning_rate

    def predict(self, x: list[float]) -> int:
        return int(sum(a * b for a, b in zip(x, self.weights, strict=False)) > -self.bias)

    def partial_fit(self, x: list[float], y: int) -> dict:
        said = self.predict(x)
        if said != y:
            step = self.rate * (y - said)
            for i in range(len(self.weights)):
                self.weights[i] += step * x[i]
            self.bias += step
        return {"said": said, "right": said == y}
