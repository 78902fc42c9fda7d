"""What later replies repeated of something that is being forgotten."""
