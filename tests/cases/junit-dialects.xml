<?xml version="1.0" encoding="UTF-8"?>
<testsuites failures="0">
  <testsuite name="outer">
    <testsuite name="inner">
      <testcase classname="a.Cart" name="rolls" time="1.5"><error message="boom">java.lang.IllegalStateException: boom
Caused by: java.io.IOException: the axle &amp; wheel broke
	at a.Cart.roll(Cart.java:12)</error></testcase>
      <testcase classname="b.Cart" name="rolls"><failure message="not round &lt;enough&gt;"/></testcase>
      <testcase classname="a.Cart" name="folds"><flakyFailure><stackTrace>the hinge stuck once</stackTrace></flakyFailure></testcase>
      <testcase classname="a.Cart" name="parks"><skipped/></testcase>
      <testcase classname="a.Cart" name="brakes"><failure><![CDATA[too <late> & too slow]]></failure></testcase>
      <testcase classname="a.Cart" name="brakes"/>
    </testsuite>
    <error message="the suite lost its database"/>
  </testsuite>
</testsuites>
