"""True theorems with a constant that is a little too good, each with the attack that shows it."""
