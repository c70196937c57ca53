"""A notebook: random first weights, a `train` on matrices that prints, and an unguarded demo."""

# %%
import numpy as np


def step_function(x):
    return 0 if x < 0 else 1


# %%
class Perceptron:
    def __init__(self, input_size, learning_rate=0.1):
        self.weights, self.bias = np.random.rand(input_size), np.random.rand()
        self.rate = learning_rate

    def predict(self, X):
        return step_function(self.bias + X @ self.weights)

    def train(self, X, y, max_epochs=100):
        for epoch in range(max_epochs):
            is_clean = True
            for i in range(len(X)):
                if miss := y[i] - self.predict(X[i]):
                    self.weights += miss * self.rate * X[i]
                    self.bias += miss * self.rate
                    is_clean = False
            print("epoch", epoch, is_clean)
            if is_clean:
                return True
        return False

    def evaluate(self, X, y):
        return np.mean([self.predict(row) for row in X] == y)


# %%
X = np.array([[1, 1], [1, 0], [0, 1], [0, 0]])
gate = Perceptron(input_size=2)
gate.train(X, X.min(axis=1))
print(gate.evaluate(X, X.min(axis=1)))
