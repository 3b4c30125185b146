<testng-results>
<class name="CartTest">
        <test-method signature="odd(int)[pri:0, instance:CartTest@68be2bc2]" started-at="2027-01-05T20:09:18Z" name="odd" data-provider="d" finished-at="2027-01-05T20:09:18Z" duration-ms="0" status="FAIL">
          <params>
            <param index="0">
              <value>
                <![CDATA[2]]>
              </value>
            </param>
          </params>
          <exception class="java.lang.AssertionError">
            <message>
              <![CDATA[expected [1] but found [0]]]>
            </message>
            <full-stacktrace>
              <![CDATA[java.lang.AssertionError: expected [1] but found [0]
	at org.testng.Assert.fail(Assert.java:94)
	at org.testng.Assert.failNotEquals(Assert.java:513)
	at org.testng.Assert.assertEqualsImpl(Assert.java:135)
	at org.testng.Assert.assertEquals(Assert.java:116)
	at org.testng.Assert.assertEquals(Assert.java:389)
	at org.testng.Assert.assertEquals(Assert.java:399)
	at CartTest.odd(CartTest.java:12)
]]>
            </full-stacktrace>
          </exception> <!-- java.lang.AssertionError -->
          <reporter-output>
          </reporter-output>
        </test-method> <!-- odd -->
        <test-method signature="odd(int)[pri:0, instance:CartTest@68be2bc2]" started-at="2027-01-05T20:09:18Z" name="odd" data-provider="d" finished-at="2027-01-05T20:09:18Z" duration-ms="0" status="PASS">
          <params>
            <param index="0">
              <value>
                <![CDATA[3]]>
              </value>
            </param>
          </params>
          <reporter-output>
          </reporter-output>
        </test-method> <!-- odd -->
        <test-method signature="odd(int)[pri:0, instance:CartTest@68be2bc2]" started-at="2027-01-05T20:09:18Z" name="odd" data-provider="d" finished-at="2027-01-05T20:09:18Z" duration-ms="0" status="PASS">
          <params>
            <param index="0">
              <value>
                <![CDATA[1]]>
              </value>
            </param>
          </params>
          <reporter-output>
          </reporter-output>
        </test-method> <!-- odd -->
</class>
</testng-results>
