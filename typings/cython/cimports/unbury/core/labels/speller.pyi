from unbury.core.labels.speller import Part as Part
from unbury.core.labels.speller import Speller as Speller
