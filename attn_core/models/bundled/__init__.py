"""The bundled models, and those trained from them: classifiers, translators and their folders."""
