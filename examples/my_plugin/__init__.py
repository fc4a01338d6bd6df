"""A plugin of your own. `allennlp train --include-package my_plugin` imports each of its modules."""
