"""Models from Hugging Face. All but `hub` import transformers, which takes seconds."""
