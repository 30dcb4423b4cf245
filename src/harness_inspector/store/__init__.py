"""A store is only a folder of dated files, with an index that can always be made again."""
