from unbury.core.labels.casing import Casing as Casing
