<?xml version="1.0" encoding="UTF-8"?>
<testng-results total="4" passed="1" failed="1" skipped="1">
  <suite name="Shop"><test name="Unit"><class name="shop.CartTest">
    <test-method status="PASS" name="setUp" is-config="true" duration-ms="1"/>
    <test-method status="PASS" name="refusesNull" duration-ms="1">
      <exception class="java.lang.NullPointerException"><message>as expected</message></exception>
    </test-method>
    <test-method status="FAIL" name="adds" duration-ms="12">
      <exception class="java.lang.AssertionError">
        <message><![CDATA[expected [4] but found [3]]]></message>
        <full-stacktrace><![CDATA[java.lang.AssertionError: expected [4] but found [3]
	at shop.CartTest.adds(CartTest.java:14)]]></full-stacktrace>
      </exception>
    </test-method>
    <test-method status="SKIP" name="pays"><exception class="java.lang.Throwable"><message>depends on adds</message></exception></test-method>
  </class></test></suite>
</testng-results>
