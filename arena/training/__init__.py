"""What learners learn from: data sets labelled by the search."""
