<testsuite name="Shop suite">
  <testcase name="[It] Door should open" classname="Shop suite" status="passed"><system-err>[FAILED] Failure recorded during attempt 1:&#xA;the door is locked&#xA;In [It] at: /src/door.go:7 @ 01/02/27 10:00:00.000&#xA;Attempt #1 Failed.  Retrying ↺</system-err></testcase>
  <testcase name="Up" classname="e2e.go"><failure>error during kind create: no space left on device</failure></testcase>
  <testcase name="[It] Till should beep" classname="Shop suite" status="failed"><failure>the till stayed sil