"""Linear functions under the squared loss: the ridge comparator, and data with exact risk."""
