"""Review records: the store, the places of findings, and the formats that they are exported in."""
