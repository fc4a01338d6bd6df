"""The pretrained networks that read a gap."""
