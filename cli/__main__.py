import sys

from .main import entry_point

if __name__ == "__main__":
    sys.exit(entry_point())
