"""A store is only a folder of dated files, with an index that can always be made again."""

KINDS_OF_REFERENCE = "a file, a store's folder, FOLDER@REFERENCE, latest, previous, baseline, a label, a date, an age such as 7d, a fingerprint prefix, or copilot-studio"
