"""One match or counterexample as a picture that can be read with no caption."""
