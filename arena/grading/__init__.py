"""From a rubric and a folder of submissions to grades and feedback."""
