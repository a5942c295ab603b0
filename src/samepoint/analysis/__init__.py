"""From judged cells and labels to figures and conclusions. Nothing here reads or writes a file."""
