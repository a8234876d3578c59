from unbury.core.labels.attachments import Attachments as Attachments
