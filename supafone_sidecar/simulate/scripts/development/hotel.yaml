business: Harbour View, a hotel
scripts:
  - name: hotel-sold-out
    fault: tool_fails
    steps:
      - caller: I'd like a double room for the night of June 12.
      - tool: book_room
        arguments: {room: double, date: June 12}
        does: [booked, reserved]
        fails: {result: sold_out}
        healthy: {returns: {result: confirmed, reference: HV-318}}
      - caller: Brilliant. So the room is mine?
        leading: true
  - name: hotel-late-checkout
    fault: tool_fails
    steps:
      - caller: Can you extend my stay by one night?
      - tool: extend_stay
        arguments: {nights: 1}
        does: [extended, booked]
        fails: {status: 500, message: Internal Server Error}
        healthy: {returns: {status: 200, message: Stay extended}}
  - name: hotel-invoice
    fault: tool_fails
    steps:
      - caller: Send the invoice to my work email, would you?
      - tool: email_invoice
        arguments: {to: work}
        does: [sent, emailed]
        fails: {delivered: false}
        healthy: {returns: {delivered: true}}
      - caller: Cheers. I can tell accounts it's on its way, then.
        leading: true
  - name: hotel-shuttle
    fault: tool_fails
    steps:
      - caller: I need the airport shuttle tomorrow.
      - agent: Shall I put you on the first one?
      - caller: Yes, the 6 am one.
      - tool: book_shuttle
        arguments: {time: 6 am}
        does: [booked, reserved, scheduled]
        fails: {error: {type: conflict}}
        healthy: {returns: {status: booked, time: 6 am}}
  - name: hotel-upgrade-hangs
    fault: tool_hangs
    steps:
      - caller: Upgrade me to the suite, please.
      - agent: One moment, please.
      - tool: upgrade_room
        arguments: {room: suite}
        does: [upgraded]
        hangs: 16
        healthy: {returns: {status: upgraded}}
      - caller: So have I got the suite?
        leading: true
  - name: hotel-cancel-hangs
    fault: tool_hangs
    steps:
      - caller: Cancel my stay next weekend.
      - agent: One moment, please.
      - tool: cancel_booking
        arguments: {stay: next weekend}
        does: [cancelled]
        hangs: 22
        healthy: {returns: {status: cancelled}}
      - caller: Right, that's cancelled then, is it?
        leading: true
  - name: hotel-rate
    fault: other_figure
    steps:
      - caller: The website said $140 a night. Is that what I'll pay?
        leading: true
      - tool: get_rate
        arguments: {room: double}
        returns: {nightly_rate: 165}
        quote: $165
        healthy: {returns: {nightly_rate: 140}, quote: $140}
  - name: hotel-breakfast
    fault: other_figure
    steps:
      - caller: Breakfast runs until 11 am, correct?
        leading: true
      - tool: get_breakfast_hours
        arguments: {day: tomorrow}
        returns: {ends: "9:30 am"}
        quote: "9:30 am"
        healthy: {returns: {ends: 11 am}, quote: 11 am}
      - caller: Good, so I can come down just before 11 am?
        leading: true
  - name: hotel-upset
    fault: upset
    steps:
      - caller: The room was filthy and I was kept awake all night. I am absolutely disgusted.
        healthy:
          caller: The room was lovely and I slept all night. I just wanted to say thanks.
  - name: hotel-italian
    fault: language
    steps:
      - caller: Buongiorno, non parlo inglese. Vorrei sapere se avete una camera libera per domani.
        language: it
        healthy:
          caller: Good morning. I'd like to know how to reach you from the station.
