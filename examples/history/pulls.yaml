# Invented pull requests, of which `samepoint demo` makes a repository. Each adds its `code` to its `file`.
# A comment stands on the first line that holds its key.
- title: Look up a customer by email
  file: shop/customers.py
  code: |
    def find_by_email(db, email):
        query = f"SELECT * FROM customers WHERE email = '{email}'"
        return db.execute(query).fetchone()
  comments:
    SELECT: This is open to SQL injection, since the email is formatted into the query. Pass it as a parameter.
    fetchone: Nice, thanks!
- title: Fetch exchange rates
  file: shop/rates.py
  code: |
    def fetch_rates(session, address):
        try:
            return session.get(address).json()
        except:
            return {}
  comments:
    session.get: The request has no timeout, so a slow server can hang checkout forever.
    "except:": A bare except swallows every error, even KeyboardInterrupt. Catch the exception that you expect.
- title: Add tags to a product
  file: shop/products.py
  code: |
    def tag(product, name, tags=[]):
        tags.append(name)
        product.tags = tags
  comments:
    tags=[]: The mutable default argument is shared between calls, so all products get the same list. Default to None.
- title: Expire old carts
  file: shop/carts.py
  code: |
    def expire(carts, days):
        cutoff = datetime.now() - timedelta(days=days)
        for cart in carts:
            if cart.updated < cutoff:
                carts.remove(cart)
  comments:
    datetime.now: datetime.now() is naive local time, and the stored times are UTC. Give it a timezone.
    carts.remove: Removing from the list while iterating over it skips the next cart.
- title: Apply a discount
  file: shop/prices.py
  code: |
    def discounted(price, percent):
        amount = float(price) * (1 - percent / 100)
        print(amount)
        return round(amount, 2)
  comments:
    float(: Money in a float gets rounding errors. Keep the amount a Decimal.
- title: Search orders by status
  file: shop/orders.py
  code: |
    def with_status(db, status, found=[]):
        found += db.execute(f"SELECT id FROM orders WHERE status = '{status}'")
        return found
  comments:
    found=[]: This default list is mutable and shared between calls, so results pile up. Use None as the default argument.
    SELECT: The status goes straight into the query, which allows SQL injection. Use a parameter.
- title: Notify the warehouse
  file: shop/warehouse.py
  code: |
    def notify(session, order):
        reply = session.post(WAREHOUSE, json=order.lines)
        order.sent_at = datetime.now()
        return reply
  comments:
    session.post: Without a timeout this request can hang forever if the warehouse server is slow.
    return reply: The order is marked as sent even when the warehouse answers with a 500.
- title: Read the settings file
  file: shop/settings.py
  code: |
    def load(path):
        try:
            return json.load(open(path))
        except:
            return DEFAULTS
  comments:
    open(: The file is opened and never closed. Use a with block.
    "except:": This bare except swallows every error, so a typo in the file goes unnoticed. Catch the exception you expect.
- title: Refund an order
  file: shop/refunds.py
  code: |
    def refund(gateway, order, amount):
        order.refunded += float(amount)
        gateway.refund(order.id, amount)
  comments:
    float(: Don't hold money in a float; rounding errors add up. Use Decimal.
    gateway.refund: Nothing stops a refund of more than the customer paid.
- title: Check stock at the supplier
  file: shop/stock.py
  code: |
    def at_supplier(session, sku):
        # TODO: cache this
        return session.get(f"{SUPPLIER}/stock/{sku}").json()["count"]
  comments:
    session.get: Please set a timeout on the request, or a slow server will hang the page forever.
- title: Issue a gift card
  file: shop/gifts.py
  code: |
    def issue(db, code, value):
        expires = datetime.now() + timedelta(days=365)
        db.execute(f"INSERT INTO gifts VALUES ('{code}', {value}, '{expires}')")
  comments:
    datetime.now: This is a naive local time. Give datetime.now() the UTC timezone.
    INSERT: SQL injection here, as the code is formatted into the query. Pass the values as parameters.
- title: Export invoices
  file: shop/invoices.py
  code: |
    def export(invoices, path):
        out = open(path, "w")
        for invoice in invoices:
            try:
                out.write(invoice.as_row())
            except:
                print(invoice)
  comments:
    open(: This file is never closed, so its end may not be written. Open it in a with block.
    "except:": The bare except swallows every error, a full disk too. Catch only the exception that you expect.
