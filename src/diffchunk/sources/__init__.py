"""A file, a stream or a range becomes an indexed diff that knows when it is out of date."""
