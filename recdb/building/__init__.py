"""From loaded tables to models and stored lists, in steps that resume."""
