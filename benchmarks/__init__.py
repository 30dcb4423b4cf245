"""Times every verb, through the installed tool and the skill bundle, beside its peers."""
