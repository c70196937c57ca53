"""What a statistical learner is judged by beyond its error, on any problem."""
