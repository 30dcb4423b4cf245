"""All that needs more than the standard library, packaging and PyYAML. The skill bundle is everything else."""
