"""What unbury keeps in its own three indices."""
