from unbury.core.leaders import Leaders as Leaders
