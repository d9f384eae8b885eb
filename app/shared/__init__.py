"""What all visitors share: the open models, recent results, and the processor's cores."""
