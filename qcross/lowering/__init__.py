"""Program-to-program passes, which rewrite a program into the features that a target supports."""
