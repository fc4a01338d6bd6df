"""Opens users' files, and says where and why they are wrong."""
