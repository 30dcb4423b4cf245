"""Reading what users give us and writing what they asked for, with limits and without loss."""
