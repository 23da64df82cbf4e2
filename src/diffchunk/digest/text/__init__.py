"""The digest as text. Nothing reads this text back: a page and the JSON are made from the model too."""
