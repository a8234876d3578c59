from unbury.core.labels.spans import Spans as Spans
