from brogue.recognition.recognizer import Recognizer as Engine  # noqa  TEMPORARY
