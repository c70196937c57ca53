"""Takes a list of arms where others take their number, and answers with a place in it."""

import math


class UCBBandit:
    def __init__(self, arms):
        self.arms = arms
        self.pulls, self.earned = [0] * len(arms), [0.0] * len(arms)

    def select_arm(self):
        if 0 in self.pulls:
            return self.pulls.index(0)
        width = 2 * math.log(sum(self.pulls))
        index = [s / n + math.sqrt(width / n) for s, n in zip(self.earned, self.pulls, strict=True)]
        return index.index(max(index))

    def update(self, arm_idx, reward):
        self.pulls[arm_idx] += 1
        self.earned[arm_idx] += reward
