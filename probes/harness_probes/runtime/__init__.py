"""What a program finds around it: platform, user, folders, network."""
