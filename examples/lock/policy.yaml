packages:
  lock: pylock.toml
  exact: true
  forbid: ["xlsx*"]
