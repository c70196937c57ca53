"""The built-in problems, learners and Natures. They use only the public API of arena."""
