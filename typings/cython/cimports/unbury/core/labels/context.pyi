from unbury.core.labels.context import Context as Context
