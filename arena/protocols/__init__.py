"""The one match loop, and all that depends on which protocol is played."""
