"""What a visitor asks for, how they change it, and the little that an address cannot hold."""
