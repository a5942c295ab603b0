"""From judged cells and labels to figures. Nothing here reads or writes a file."""
