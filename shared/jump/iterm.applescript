on run argv
  -- The argument is the id of a session.
  tell application "iTerm2"
    repeat with w in windows
      repeat with t in tabs of w
        repeat with s in sessions of t
          if unique id of s is item 1 of argv then
            select s
            select t
            select w
            activate
            return
          end if
        end repeat
      end repeat
    end repeat
  end tell
  error "no such session"
end run
