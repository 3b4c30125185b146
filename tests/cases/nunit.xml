<?xml version="1.0" encoding="utf-8"?>
<test-run result="Failed" total="3">
  <test-suite type="TestFixture" name="CartTests" result="Failed">
    <failure><message><![CDATA[One or more child tests had errors]]></message></failure>
    <test-case name="Adds" classname="Shop.CartTests" result="Failed" duration="0.02">
      <failure><message><![CDATA[The total is wrong]]></message><stack-trace><![CDATA[at Shop.CartTests.Adds() in /src/CartTests.cs:line 14]]></stack-trace></failure>
    </test-case>
    <test-case name="Empties" classname="Shop.CartTests" result="Passed"/>
    <test-case name="Pays" classname="Shop.CartTests" result="Skipped"/>
  </test-suite>
</test-run>
