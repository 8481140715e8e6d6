"""What agent harnesses mean by their tools and markers. These rules apply to every format alike."""
