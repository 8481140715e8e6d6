"""Ways to show an analysis. They compute nothing."""
