from unbury.core.labels.roles import Roles as Roles
