"""One file for each verb, whose function's signature declares its options. Both command lines call these."""
