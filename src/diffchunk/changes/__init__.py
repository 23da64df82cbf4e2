"""Two trees compared: which definition became which, what breaks the API, and which uses are left behind."""
