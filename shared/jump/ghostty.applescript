on run argv
  -- The arguments are the tty of a terminal, and the directory of its shell.
  tell application "Ghostty"
    set matches to {}
    repeat with t in terminals
      try
        set isMatch to (tty of t is item 1 of argv)
      on error
        -- Ghostty 1.3 tells no tty.
        set isMatch to ((count of argv) > 1 and working directory of t is item 2 of argv)
      end try
      if isMatch then set end of matches to contents of t
    end repeat
    if (count of matches) is 1 then
      focus (item 1 of matches)
      activate
      return
    end if
  end tell
  error "cannot tell which of Ghostty's terminals it is"
end run
